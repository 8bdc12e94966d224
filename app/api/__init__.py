"""What `import truerate` gives. The command line and the studio call only this."""
