"""The built-in providers: for each, its declaration and the adapter that makes its calls.

Loading a study imports the modules of the providers that it names. So they import aiohttp and
torch only once a call is made. Internal.
"""
