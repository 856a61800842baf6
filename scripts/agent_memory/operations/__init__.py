"""What the product does. Operations return values and never print."""
