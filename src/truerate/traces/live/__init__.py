"""Reading from a running platform. Each module fetches rows in the shape of its tool's export."""
