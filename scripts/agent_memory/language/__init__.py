"""Every rule about wording. Pure."""
