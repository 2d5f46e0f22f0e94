"""The store of dismissals, which says what someone has looked at in the review and wants left as it is."""
