"""What every page shares: the visit, errors, notices, paging, security headers and template tags."""
