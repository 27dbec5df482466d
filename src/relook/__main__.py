from relook.cli.app import main

main()
