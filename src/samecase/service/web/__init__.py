"""The HTTP side of the service: who is asking, the routes, and the pages' templates."""
