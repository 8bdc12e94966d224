"""From a source's rows to traces and labels."""
