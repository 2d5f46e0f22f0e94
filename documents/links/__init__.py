"""Works out where each link between documents leads, and keeps that up to date."""
