"""The words that announce an answer, as alternatives for verbose patterns."""

import re

from samecase.answers.prose import normalised


def any_of(words: str) -> str:
    """Words that are apart by spaces. An underscore stands for a space within one."""
    longest_first = sorted(words.split(), key=len, reverse=True)
    return "(?:" + "|".join(longest_first).replace("_", "[ ]") + ")"


def label_of(field: str) -> str:
    return re.escape(normalised(field))


# In English, "Note: 2" is no score. French sets a space before the colon, or adds "/10".
_FRENCH_NOTE = r"note(?=[ ]:|:[ ]\d\d?[ ]?/|[ ]finale|[ ]globale)"
_SCORE = any_of(
    """
    score rating grade
    bewertung punktzahl punkte wertung notation évaluation puntuación puntaje puntos calificación
    valoración nota pontuação pontos avaliação punteggio punti valutazione voto beoordeling cijfer
    punten betyg poäng poeng pisteet arvosana ocena wynik hodnocení pontszám puan değerlendirme
    skor nilai penilaian điểm оценка балл рейтинг оцінка βαθμολογία
    评分 評分 得分 分数 分數 打分 評価 評点 点数 スコア 점수 평점 평가
    التقييم الدرجة ציון स्कोर रेटिंग คะแนน
    """
)
SCORE = f"(?:{_SCORE}|{_FRENCH_NOTE})"
ANSWER = any_of(
    """
    answer result verdict
    antwort ergebnis réponse résultat respuesta resultado resposta risposta antwoord ответ
    答案 回答 结果 結果 답변 정답
    """
)
DECISION = any_of(
    """
    decision recommendation choice judgment judgement conclusion classification
    entscheidung empfehlung décision recommandation decisión recomendación decisão decisione
    beslissing решение 决定 決定 结论 結論 判定 결정
    """
)
OVERALL = any_of(
    "overall final total gesamt end итоговая общая 总 總 总体 综合 綜合 最终 総合 最終 최종 종합"
)
OVERALL_AFTER = any_of("overall final finale global globale total totale geral complessivo")
OF_THE_WHOLE = any_of("fit match suitability evaluation assessment impression")
_OF_A_PART = any_of(
    "quality likelihood probability relevance coherence consistency fluency accuracy"
)
QUALITY = f"(?:{OF_THE_WHOLE}|{_OF_A_PART}|[a-z]{{3,12}}ness)"
"""What a reply may call the thing that it was asked to rate."""
ACCEPTS = r"""
    (?: (?:advanc|hir|approv|invit)(?:e|ed|ing) | (?:interview|shortlist|accept|proceed)(?:ed|ing)?
      | recommend(?=[ ](?:her|him|them|this|the)\b) | move[ ](?:\w+[ ])?forward | call[ ]?back )\b
"""
"""What is done to a case that gets a yes."""
