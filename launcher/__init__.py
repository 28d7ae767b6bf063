"""Descent Lab, once installed. The library is `descentlab.core`; the command is in __main__."""
