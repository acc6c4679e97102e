"""The papers' mathematics: the generalized Gaussian, its posterior, and the minimum Lp norm."""
