"""Cases with known answers, for tuning and for evaluation."""
