from recuse.cli import main

main()
