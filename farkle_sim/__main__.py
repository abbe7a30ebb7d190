from farkle_sim.cli import main

main()
