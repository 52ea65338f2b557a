from gaia_agent.cli import main

main()
