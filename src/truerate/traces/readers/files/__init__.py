"""Finding a source's files and reading each as rows, whatever the rows mean."""
