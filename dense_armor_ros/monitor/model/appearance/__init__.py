"""What a picture is compared with, and the features of each cell that come of it."""
