"""What ties notes together: links, tags, index.json and exports."""
