"""What a network is and how it is fitted and applied; model folders. Nothing here needs torch."""
