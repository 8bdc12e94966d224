from truerate.app.cli.main import main

main()
