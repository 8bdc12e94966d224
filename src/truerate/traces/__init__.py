"""Reading files into the one trace model, rendering traces and sampling them."""
