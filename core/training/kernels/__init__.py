"""The compiled loops. They take arrays and numbers that plain Python has already checked.

To learn how the trainers work, read loss.py and then descent.py. The rest is there for speed.
"""
