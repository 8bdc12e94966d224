"""One audit for every failure mode, which gives the share of traces that have any of them."""
