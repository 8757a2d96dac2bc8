"""Code shared by the formats of other inference engines: .fis, FCL and FLL."""
