from samecase.cli import main

main()
