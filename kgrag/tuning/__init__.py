"""LoRA tuning of a local model on the shop's own listings."""
