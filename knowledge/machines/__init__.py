"""The machines of a plant: their pages, their list in the API, and merging them."""
