"""Bandit or A/B test? Eight weeks of four ads, whose clicks are reported up to two days late."""

from pathlib import Path

import fastbandit as fb

ads = fb.read_counts(
    Path(__file__).with_name("campaign.csv"), arm="ad", successes="clicks", trials="impressions"
)
result = fb.campaign(ads, traffic=20_000, days=56, delay=[0.5, 0.3, 0.2], seed=1)
print(result.compare("A/B test for 14 days, then ship").to_string(index=False))
print(fb.allocate(ads, floor=0.05).to_string(index=False))
result.report("ad_campaign.html", title="Eight weeks of ads")
result.plot().savefig("ad_campaign.png")
