"""`flob`: two latent order books that share a price, driven by the observed order flow."""
