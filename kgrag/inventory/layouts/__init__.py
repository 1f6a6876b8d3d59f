"""How each platform lays out its products: small mappings onto one reader."""
