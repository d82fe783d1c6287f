"""Transfer: which source task gives a target the best start (Sinapov and others, 2015)."""
