"""The viewer: the cards and lists that `view.py` gathers, and the page that shows them."""
