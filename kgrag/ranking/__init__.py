"""What is learnt from the inventory to tell which values a title's item has."""
