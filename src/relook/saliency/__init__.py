"""Universal and personal saliency maps."""
