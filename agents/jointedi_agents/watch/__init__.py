"""The watch for new words on the posts topic."""
