"""Decks, cards, and layouts as people type them."""
