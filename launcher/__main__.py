"""The `descentlab` command: `streamlit run` on the installed dashboard."""

import argparse
from importlib.metadata import version
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="descentlab",
        usage="%(prog)s [FILE ...] [STREAMLIT FLAGS]",
        description="Start the Descent Lab dashboard, with any data files that you name.",
        epilog="Any flag of `streamlit run` works, as in: descentlab table.csv --server.port 8600",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=version("descentlab"))
    _, arguments = parser.parse_known_args()

    from streamlit.web import cli  # slow to import, so --help does not wait for it

    # Streamlit tells its flags from our files by itself. After a --, it would take both for files.
    arguments = [argument for argument in arguments if argument != "--"]
    dashboard = Path(__file__).with_name("dashboard.py")
    cli.main(["run", str(dashboard), *arguments], prog_name="streamlit")


if __name__ == "__main__":
    main()
