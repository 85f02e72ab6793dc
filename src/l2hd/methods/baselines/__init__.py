"""The methods that L2HD is compared with, one to a file, and the parts that they share."""
