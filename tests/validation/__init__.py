"""Long tests, and the page of their comparisons with published results."""
