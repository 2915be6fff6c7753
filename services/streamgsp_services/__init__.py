"""The processes of the live service, and the command line that starts them."""
