"""Plugins: their manifests and marketplaces, and what they ship."""
