"""One module for each kind of exercise. A module that defines `KIND` here is found without further registration."""
