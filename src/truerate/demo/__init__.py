"""Generated support conversations, and a stand-in judge for them."""
