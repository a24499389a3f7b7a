import sys

from flowpost.cli import main

sys.exit(main())
