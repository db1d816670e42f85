"""Tests of the audit itself. Each says what it found and, if that is a fault, the remedy."""
