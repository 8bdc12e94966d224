"""Other tools' exports. Each module rewrites one tool's rows with the usual field names."""
