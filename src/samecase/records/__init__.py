"""The vocabulary that all layers share. Internal, except where `samecase` re-exports a name."""
