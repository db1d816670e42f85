"""Word documents, in the usual (Transitional) and the Strict form of Office Open XML."""
