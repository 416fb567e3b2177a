from curator_tui.cli.main import main

main()
