"""A memo on a serious failure, which people may edit."""
