"""`python -m autograder` is the `riskclust` command."""

from autograder.cli import main

if __name__ == "__main__":
    main(prog_name="riskclust")
