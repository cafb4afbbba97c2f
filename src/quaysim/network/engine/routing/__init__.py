"""The links that items pass in no time, or end at."""
