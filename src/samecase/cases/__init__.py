"""Cases: reading them, and marking what each says about its person."""
