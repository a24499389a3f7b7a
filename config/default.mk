# Fast, for this machine's processor. Full debugging information would triple the time to compile.
OPTIMISE := -O3 -g1
